package redact

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// Samples are put together at run time, so that no scanner takes them for real keys.
func fake(n int) string { return strings.Repeat("Zq7", n)[:n] }

func TestEachRuleHasAHitAndAMiss(t *testing.T) {
	samples := map[string][2]string{
		"github":                       {"ghp_" + fake(36), "ghp_short"},
		"gitlab":                       {"glpat-" + fake(20), "glpat-tokens are prefixed"},
		"model provider":               {"sk-ant-" + fake(40), "task-runner-configuration-file sk-learn"},
		"stripe":                       {"sk_live_" + fake(24), "sk_buff_head_initialiser"},
		"slack":                        {"xoxb-" + fake(24), "xoxo-hi"},
		"webhook":                      {"https://hooks.slack.com/services/" + fake(30), "https://hooks.slack.com/services/"},
		"registry":                     {"npm_" + fake(36), "npm_config_registry"},
		"sendgrid":                     {"SG." + fake(22) + "." + fake(30), "msg.body.length"},
		"aws":                          {"AKIA" + strings.ToUpper(fake(16)), "ASIA and AKIA are prefixes"},
		"google":                       {"AIza" + fake(35), "Aizawa wrote it"},
		"signed url":                   {"https://x.test/a?sv=1&sig=" + fake(30), "sig=15"},
		"jwt":                          {"eyJ" + fake(20) + ".eyJ" + fake(20) + "." + fake(20), "eyJhbGciOi is how it starts"},
		"authorization":                {`-H "Authorization: Basic ` + fake(12) + `"`, `-H "Authorization: Bearer $TOKEN"`},
		"bearer":                       {"bearer " + fake(30), "the bearer of bad news"},
		"cookie":                       {"Cookie: sid=" + fake(20), "cookie: chocolate"},
		"url password":                 {"postgres://app:a/" + fake(9) + "@db/shop", "http://localhost:3000?mail=a@b.test"},
		"database address":             {"app:" + fake(9) + "@tcp(db)/shop", "app@tcp(db)/shop"},
		"value of a secret":            {"gh secret set X -b " + fake(9), "gh pr create --body text"},
		"piped to a reader of secrets": {"echo " + fake(9) + " | chpasswd", "echo $PW | docker login --password-stdin"},
		"typed to a reader of secrets": {"gh auth login --with-token <<< " + fake(9), "wc <<< words"},
		"variable on windows":          {"setx API_KEY " + fake(9), `setx EDITOR "notepad2"`},
		"table of variables":           {"DB_PASSWORD      " + fake(9), "DB_HOST      " + fake(9)},
		"secure string":                {`ConvertTo-SecureString "` + fake(9) + `" -AsPlainText`, "ConvertTo-SecureString $typed -AsPlainText"},
		"piped to a secure string":     {"'" + fake(9) + "' | ConvertTo-SecureString", "Get-Content a.txt | ConvertTo-SecureString"},
		"sql":                          {"identified by '" + fake(9) + "'", "it is identified by its name"},
		"url token":                    {"https://" + fake(30) + "@git.test/x", "https://git@git.test/x"},
		"xml":                          {"<password>" + fake(9) + "</password>", "<password>${env.PW}</password>"},
		"setting by command":           {"ENV API_TOKEN " + fake(12), "ENV PATH /usr/bin"},
		"basic auth flag":              {"curl \\\n  -u admin:" + fake(9) + " x.test", "curl -u admin x.test"},
		"password flag":                {"mysql -u root -p" + fake(9), "mysql --port 3306; mkdir -p out"},
	}
	for i := range secretRules {
		rule := &secretRules[i]
		hit, miss := samples[rule.name][0], samples[rule.name][1]
		if lower := lowerASCII(hit); len(rule.find(hit, lower, sieveOf(lower))) == 0 || strings.Contains(strings.ToLower(Text(hit)), "zq7") {
			t.Errorf("%s: %q became %q", rule.name, hit, Text(hit))
		}
		if miss == "" || Text(miss) != miss {
			t.Errorf("%s: %q became %q", rule.name, miss, Text(miss))
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n"
	for _, sample := range [][2]string{
		{"export DB_PASSWORD=@ && run", "export DB_PASSWORD=# && run"},
		{"SECRET_KEY_BASE=@ GITHUB_TOKEN_2=@", "SECRET_KEY_BASE=# GITHUB_TOKEN_2=#"},
		{`{"apiKey": "@", "port": 80}`, `{"apiKey": "#", "port": 80}`},
		{`{\"client_secret\":\"@\"}`, `{\"client_secret\":\"#\"}`},
		{`{"api_keys":["@"]}`, `{"api_keys":["#"]}`},
		{"db:\n  password: swordfish # prod", "db:\n  password: # # prod"},
		{"password: |\n  @\nport: 1", "password: |\n  #\nport: 1"},
		{"- name: DB_PASSWORD\n  value: @", "- name: DB_PASSWORD\n  value: #"},
		{"deploy --token @ --password=hunter", "deploy --token # --password=#"},
		{"Uid=sa;Pwd=@;Db=x", "Uid=sa;Pwd=#;Db=x"},
		{"https://x.test/?access_token=@&page=2", "https://x.test/?access_token=#&page=2"},
		{"a <private>b <PRIVATE>c</private> d</private> e", "a # e"},
		{"a <private>never closed", "a #"},
		{`"dbPass": "swordfish", RABBIT_PASS=swordfish, "shadowPass": "@"`, `"dbPass": "#", RABBIT_PASS=#, "shadowPass": "#"`},
		{"{\n  \"keyName\": \"key1\",\n  \"permissions\": \"FULL\",\n  \"value\": \"@@@==\"\n}", "{\n  \"keyName\": \"key1\",\n  \"permissions\": \"FULL\",\n  \"value\": \"#\"\n}"},
		{"key1  FULL  @@@==\nkey2  FULL  @@@==", "key1  FULL  #\nkey2  FULL  #"},
		{`{"primaryKey": "@@@"}`, `{"primaryKey": "#"}`},
		{"a\n" + key + "@\n-----END RSA PRIVATE KEY-----\nb", "a\n#\nb"},
		{key + "@\n@\n(cut off)", "#\n(cut off)"},
	} {
		text := strings.ReplaceAll(sample[0], "@", fake(14))
		want := strings.ReplaceAll(strings.ReplaceAll(sample[1], "#", redacted), " "+redacted+" prod", " # prod")
		if got := Text(text); got != want || Text(got) != got {
			t.Errorf("%q became %q and then %q, want %q", text, got, Text(got), want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"token := lexer.Next()", "password = request.form.get(name)", "Password: cfg.Password,", "password: string;",
		"if token == expected {", "max_tokens=4096 max_token: 100000", "--- PASS: TestLogin (0.01s)", "PWD=/home/dev",
		"TOKEN=$(cat file) API_KEY=${KEY}", "Unexpected token: 'else'", `credentials: "include"`, `const STORAGE_KEY = "user-settings"`,
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "id 123e4567-e89b-12d3-a456-426614174000", "the password: it is never stored",
		"git@git.test:a/b.git ssh://git@git.test:22/a", "secret_name: prod-db", `key = "user:42"`, "go test -run TestToken ./auth",
		`"jsonwebtoken": "^9.0.2"`, `tiktoken = "0.7.0"`, "docker run --name mongo -p 27017:27017 mongo", "https://x.test:8443/users/me@corp.test",
		"def login(password: str) -> bool:", `os.getenv("LOG_LEVEL", "warning")`, `["API_KEY", "API_SECRET"]`, `print("token: " + token + "!")`,
		"the token bug is in TestCalculateTokenUsage_V2Format, commit 9fceb02d0ae598e9", "The Authorization header is missing", "grep -P 'a+' f",
		"All tests pass: `make test`", "(tokens: input=100, output=50)", `write("secret: "+value+"!")`,
		`"compilerPass": "inlining"`, `firstPass = "tokenize"`, "SECOND_PASS=rename", `"shadow_pass": "depth-only"`,
		`"publicKey": "` + fake(44) + `"`, `{"key": "user:42", "value": "` + strings.Repeat("9fceb02d", 5) + `"}`, "keyboard " + fake(44),
		"x.test/token v1.0.0 h1:" + fake(43) + "=",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSecretsInTheirEverydayForms(t *testing.T) {
	for _, form := range []string{
		"echo '@' | docker login -u dev --password-stdin", "printf '%s' @ | gh auth login --with-token", "sudo -S true <<< @",
		"gh secret set DEPLOY --body @", "kubectl create secret generic db --from-literal=url=@", "sqlcmd -S db -U app -P @",
		`psql -c "ALTER USER app WITH PASSWORD '@'"`, "CREATE USER app IDENTIFIED BY '@';", "tool -password @", "tool --db-pass=@",
		"DRIVER={SQL Server};UID=app;PWD=@;Encrypt=yes", "app:@" + "\x00tcp(db:3306)/shop", "smtp://me\x00corp.test:@" + "\x00mail.test:587",
		"Cookie: theme=dark; sid=@", `{"Cookie": "sid=@"}`, "Authorization: Bot @", `Authorization: Digest username="me", response="@"`,
		`["--password", "@"]`, "password: >-\n  @", `"dbPass": "@"`, `{"name": "DB_PASSWORD", "value": "@"}`,
		`password: str = "@"`, `var password string = "@"`, `secret_key = b"@"`, `os.getenv("API_KEY", "@")`, "**Password:** @", "API_KEY: `@`",
	} {
		// The value is one that a person would choose, so only the form gives it away.
		text := strings.NewReplacer("@", "hunter22", "\x00", "@").Replace(form)
		if got := Text(text); strings.Contains(got, "hunter") || Text(got) != got {
			t.Errorf("%q became %q and then %q", text, got, Text(got))
		}
	}
	for _, before := range []string{`is\n`, "\x1b[1;32m", `\u001b[0m`} {
		if got := Text(before + "ghp_" + fake(36)); got != before+redacted {
			t.Errorf("after %q got %q", before, got)
		}
	}
}

func TestARandomValueIsFoundUnderAnyNameAndSyntax(t *testing.T) {
	names := []string{"password", "DB_PASSWORD", "dbPass", "apiKey", "API_KEY_OPENAI", "TOKEN_GITHUB", "client_secret", "x-api-key", "accessToken", "API key"}
	syntaxes := []string{
		"N=V", "N = V", "N: V", "export N=V && run", `{"N": V}`, "--N V", "N := V", "N => V", "const N: string = V;", "**N:** V", "| N | V |",
		`get("N", V)`, "the N is V now", "N:\n  V", `<x N=V/>`, `{\"N\":V}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`([a-z]{1,2}[0-9][A-Z]){5,12}`).Draw(t, "secret")
		value := rapid.SampledFrom([]string{"", "$", "a[", "p@"}).Draw(t, "start") + secret + rapid.SampledFrom([]string{"", "==", "(x", "!"}).Draw(t, "end")
		quote := rapid.SampledFrom([]string{"", `"`, "'", "`", `\"`}).Draw(t, "quote")
		text := strings.NewReplacer("N", rapid.SampledFrom(names).Draw(t, "name"), "V", quote+value+quote).Replace(rapid.SampledFrom(syntaxes).Draw(t, "syntax"))
		if got := Text("before " + text + "\nafter"); strings.Contains(got, secret[2:8]) || !strings.HasPrefix(got, "before ") || !strings.HasSuffix(got, "\nafter") || Text(got) != got {
			t.Fatalf("%q became %q and then %q", text, got, Text(got))
		}
	})
}

func BenchmarkText(b *testing.B) {
	for name, unit := range map[string]string{
		"output": "ok  \tshop/auth/token\t0.01s\n--- PASS: TestPassword (0.0s)\n", "names": "token ", "quotes": `password="`, "urls": "a://b:c", "commands": "mysql secret echo ",
	} {
		for _, size := range []int{4 << 10, 256 << 10} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Text(text)
				}
			})
		}
	}
}

func TestMain(m *testing.M) {
	sandbox.SeedProperties()
	m.Run()
}
