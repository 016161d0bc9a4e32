package redact

import (
	"strings"
	"testing"
)

func TestPowerShellGivesNoSecretAway(t *testing.T) {
	const secret = "plainwords"
	for command, output := range map[string]string{
		`Set-Content .env "URL=#"`:                                    "",
		`set-content -Value 'URL=#' -LiteralPath config\.env`:         "",
		`"URL=#" | Out-File -Encoding utf8 .env`:                      "",
		"Add-Content .env @'\nURL=#\n'@":                              "",
		`New-Item -Path . -Name .env -Value "URL=#"`:                  "",
		`"URL=#" > C:\Work\.env`:                                      "",
		`[IO.File]::WriteAllText("$PWD\.env", "URL=#")`:               "",
		`powershell -NoProfile -Command "Set-Content .env 'URL=#'"`:   "",
		`setx API_KEY "#"`:                                            "",
		`[Environment]::SetEnvironmentVariable("API_KEY", "#", 1)`:    "",
		`Set-Item -Path Env:\GH_TOKEN -Value #`:                       "",
		`$p = ConvertTo-SecureString -AsPlainText -Force -String "#"`: "",
		`Set-Content (Join-Path $PWD ".env") "URL=#"`:                 "",
		`${env:DB_PASSWORD} = "#"`:                                    "",
		`New-Item -Path Env: -Name DB_PASSWORD -Value "#"`:            "",
		`Get-Content (Join-Path $HOME ".kube" "config")`:              "server: #",
		`cd ~\.kube; cat config`:                                      "server: #",
		`$env:API_KEY`:                                                "#",
		`Write-Host "it is $env:api_key"`:                             "it is #",
		`[Environment]::GetEnvironmentVariable("API_KEY", "User")`:    "#",
		`echo ${GH_TOKEN} | head -c 20`:                               "#",
		`printenv HOME API_KEY`:                                       "#",
		`Get-ChildItem Env:`:                                          "Name  Value\nMINE  #",
		`dir env: | Format-List`:                                      "Name  : MINE\nValue : #",
		`type C:\Users\a\.kube\config`:                                "server: #",
		`Get-Content "$HOME\.aws\credentials"`:                        "region = #",
		`Select-String URL -Path *\*`:                                 `app\.env:1:URL=#`,
	} {
		command, output = SecretFiles(strings.ReplaceAll(command, "#", secret), strings.ReplaceAll(output, "#", secret))
		if got := Text(command + "\n" + output); strings.Contains(got, secret) {
			t.Errorf("got %s", got)
		}
	}
	for _, command := range []string{
		`Set-Content notes.txt "see the env"`, `Test-Path .env`, `Get-ChildItem src`, `Remove-Item C:\Users\a\.kube\config`,
		`echo $key $TOKEN_COUNT`, `echo $GH_TOKEN | gh auth login --with-token`, `$env:API_KEY=$key; go test`, `$env:PATH`,
	} {
		if got, output := SecretFiles(command, "shown"); got != command || output != "shown" {
			t.Errorf("%s: got %s, %s", command, got, output)
		}
	}
}
