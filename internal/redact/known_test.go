package redact

import (
	"strings"
	"testing"
)

func TestTheValuesOfASecretFileAreHiddenAnywhere(t *testing.T) {
	for _, sample := range []struct{ file, content, text, want string }{
		{".env", "DB_PASSWORD=swordfish", "('app', 'swordfish') swordfishes", "('app', '#') swordfishes"},
		{".env", "export API_TOKEN='a b c d e'  # old\r\n", "got a b c d e or a+b+c+d+e", "got # or #"},
		{".env", "# SALT=pepper-mill", `"pepper-mill"`, `"#"`},
		{".env", "UPSTREAM=made4upvalue", "xmade4upvaluex", "x#x"},
		{".env", "DATABASE_URL=postgres://app:p%40ssw0rd!@db.test/shop", "p@ssw0rd! at db.test", "# at db.test"},
		{".env", "HOOK=https://chat.test/hooks/" + fake(24) + "?sig=" + fake(12), fake(24) + " chat.test", "# chat.test"},
		{".env", "CONN=Server=db;Password=tr0ub4dor;Port=1", "tr0ub4dor", "#"},
		{"secrets.json", `{"db": {"user": "application", "password": "say \"when\""}, "pin": 904417}`, `application say "when"`, "application #"},
		{"secrets.yaml", "stripe:\n  signing_key: open-sesame\n  tokens:\n    - " + fake(20), "open-sesame " + fake(20), "# #"},
		{"deploy.pem", "-----BEGIN X-----\n" + fake(64) + "\n" + fake(30) + "==\n-----END X-----", "line " + fake(64), "line #"},
		{"credentials.json", `{"private_key": "-----BEGIN X-----\n` + fake(64) + `\n"}`, "line " + fake(64), "line #"},
		{".netrc", "machine git.test login somebody password swordfish", "somebody swordfish", "somebody #"},
		{".pgpass", "db.test:5432:shop:somebody:sword:fish", "somebody sword:fish", "somebody #"},
		{".npmrc", "//registry.test/:_authToken=swordfish", "swordfish", "#"},
	} {
		if got, want := ValuesIn(sample.file, sample.content).Hide(sample.text), strings.ReplaceAll(sample.want, "#", redacted); got != want {
			t.Errorf("with %q, %q became %q, want %q", sample.content, sample.text, got, want)
		}
	}
}

func TestOrdinarySettingsAreNoSecrets(t *testing.T) {
	for _, content := range []string{
		"DEBUG=true", "USE_AUTH=enabled", "DB_HOST=localhost", "PORT=8080", "TIMEOUT_MS=3600000", "NODE_ENV=development", "APP_NAME=Small Shop",
		"REGION=eu-west-1", "API_URL=http://localhost:3000/api/v2", "DB_PASSWORD=postgres", "DB_USER=webshop\nDB_PASSWORD=webshop", "TOKEN_TTL=360000",
		"KEY_FILE=./keys/deploy", "SECRET_KEY=${OTHER_KEY}", "ADMIN=someone@shop.test", "NODE_VERSION=20.11.1", "# Copy this file before starting",
		"CHAT_MODEL=small-4o-mini-2024-07-18", "PASSWORD_HASHER=argon2id", "RABBITMQ_PASSWORD=rabbitmq", "URL=amqp://warehouse:warehouse@queue",
	} {
		if known := ValuesIn(".env", content); len(known) > 0 {
			t.Errorf("%q gave %q", content, known)
		}
	}
}

func TestASecretFileIsKnownBehindAComputedPath(t *testing.T) {
	for command, isWithheld := range map[string]bool{
		`echo DSN=value > "$(git rev-parse --show-toplevel)/.env"`:      true,
		"echo DSN=value >> `dirname $(pwd)`/.env":                       true,
		`ssh web 'echo DSN=value > $(cd app && pwd)/.env'`:              true,
		`echo DSN=value > "my app/.env"`:                                true,
		`echo DSN=value > "$(git rev-parse --show-toplevel)/notes.txt"`: false,
		`echo DSN=value > "$(dirname app/.env)/notes.txt"`:              false,
	} {
		if got, _ := SecretFiles(command, ""); strings.Contains(got, "value") == isWithheld {
			t.Errorf("%q became %q", command, got)
		}
	}
}
