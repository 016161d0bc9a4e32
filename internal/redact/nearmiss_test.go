package redact

import (
	"slices"
	"strings"
	"testing"
)

const random = "q7Xk2Lm9Pz4Rt8Vw3Yb"

// Each pair has a text with a secret, and one much like it that has none.
func TestEachWayOfGivingAValueHasANearMiss(t *testing.T) {
	for _, pair := range [][2]string{
		{"const apiKey =\n  \"" + random + "\";", "the apiKey is\n  \"" + random + "\";"},
		{`password "hunter22"`, `password  "hunter22"`},
		{`getenv("DB_PASSWORD", "hunter22")`, `run("--password", "--verbose")`},
		{"login --password hunter22", "login --password --verbose1"},
		{"?PWD=/hunter22", "OLD_PWD=/home/dev1"},
		{"API_TOKEN=abc12345", "API_TOKEN=12345678"},
		{`pass: "hunter"`, `the tests pass: "make test"`},
		{`token: "correct-horse-battery"`, `token: "the next word in a line"`},
		{"password: hunter22", "password: &hunter22"},
		{"password: hunter", "password: userPassword"},
		{"token: abcdefghijkl", "token: abcdefghijk"},
		{"token: abcdefghijkl", "token: config.abcdefghijkl"},
		{`"secret": ".1.2"`, `"secret": "workspace:^"`},
		{"PASSWORD=$2b$10$abcdef", "PASSWORD=${2}"},
		{"PASSWORD=$word$word", "PASSWORD=$word"},
		{"PASSWORD=truly", "PASSWORD=true"},
		{"PASSWORD=xxxy", "PASSWORD=xxxx"},
		{"PASSWORD=REDACTED1", "PASSWORD=WAS_REDACTED"},
		{"STRIPE_KEY=abcd1234", "CACHE_KEY=abcd1234"},
		{"db_pass_1=hunter22", "db_passes=\"hunter22\""},
		{"the token is " + random, "the token is https://shop.test/" + random},
		{"the token is /" + random, "the token is /var/run/" + random},
	} {
		if Text(pair[0]) == pair[0] {
			t.Errorf("%q is kept", pair[0])
		}
		if got := Text(pair[1]); got != pair[1] {
			t.Errorf("%q became %q", pair[1], got)
		}
	}
}

func TestWhichCommandsMayPrintASecretFile(t *testing.T) {
	for command, mayPrint := range map[string]bool{
		"find . -name .env":                false,
		"find . -name .env -exec cat {} +": true,
		"cp .env backup":                   false,
		"cp .env /dev/stdout":              true,
		"echo `cat .env`":                  true,
		"git add .env":                     false,
		"git show HEAD:.env":               true,
		"source .env; env":                 true,
		"source .env; set -e":              false,
		"source .env; export A=1 B=2":      false,
		"jq .data.key x.json":              false,
		"cat data.key":                     true,
		"grep self.env x.py":               false,
		"grep import.meta.env x.js":        false,
		"cat my_id_rsa":                    false,
	} {
		if _, output := SecretFiles(command, "printed"); (output != "printed") != mayPrint {
			t.Errorf("%s: got %q", command, output)
		}
	}
}

func TestWhichCommandsWriteASecretFile(t *testing.T) {
	for command, writes := range map[string]bool{
		"sed -i s/a/VALUE/ .env": true, "perl -pi -e s/a/VALUE/ .env": true, "sed -n /VALUE/p .env": false,
		"sed s/i/VALUE/ .env": false, "grep -i VALUE .env": false,
	} {
		if got, _ := SecretFiles(command, ""); strings.Contains(got, "VALUE") == writes {
			t.Errorf("%s became %s", command, got)
		}
	}
}

func TestWhichSettingsAreSecrets(t *testing.T) {
	for setting, isSecret := range map[string]bool{
		"TOKEN=~/tokens/a1": false, "TOKEN=/run/token1": false, "TOKEN=/" + random: true,
		"MODEL=large-2024v10": false, "MODELS=large-2024v10": false, "MODEL=" + random: true,
		"PASSWORD_HINT=tabby-cat": true, "PASSWORD_FILE=keys/cat": false,
		"SECRET_THING=tab!cat": true, "SECRET_THING=tabby-cat": false,
		"ORDER=abcd12345": true, "ORDER=123456789": false,
	} {
		_, value, _ := strings.Cut(setting, "=")
		if slices.Contains(ValuesIn(".env", setting), value) != isSecret {
			t.Errorf("%s: want %v", setting, isSecret)
		}
	}
}
