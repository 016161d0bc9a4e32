// Command bare is the floor for a hook: it opens a SQLite store, inserts one indexed row, and closes it.
package main

import (
	"database/sql"
	"io"
	"log"
	"os"

	_ "github.com/mattn/go-sqlite3"
)

func main() {
	payload, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	db, err := sql.Open("sqlite3", "file:"+os.Args[1]+"?_journal_mode=WAL&_synchronous=NORMAL")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("CREATE VIRTUAL TABLE IF NOT EXISTS events USING fts5(text); INSERT INTO events VALUES (?)",
		string(payload)); err != nil {
		log.Fatal(err)
	}
	if err := db.Close(); err != nil {
		log.Fatal(err)
	}
}
