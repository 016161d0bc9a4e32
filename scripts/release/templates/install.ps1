# Installs backtrail {{.Version}} into %LOCALAPPDATA%\Programs\backtrail, or into $env:BACKTRAIL_INSTALL_DIR. It needs no administrator.
# The archive comes from $env:BACKTRAIL_DOWNLOADS, a URL or a folder; else from this script's folder, if it is there; else from the release.
# The block keeps these settings out of the caller's session.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'

    # Windows on Arm runs the x64 binary. A 32-bit PowerShell has the real processor in the first variable.
    $processor = @($env:PROCESSOR_ARCHITEW6432, $env:PROCESSOR_ARCHITECTURE) | Where-Object { $_ } | Select-Object -First 1
    if ($env:OS -ne 'Windows_NT' -or $processor -notin 'AMD64', 'ARM64') {
        throw 'backtrail was not installed: this script is for 64-bit Windows. On Linux and macOS, run install.sh.'
    }
    $archive = 'backtrail_{{.Version}}_windows_amd64.zip'
    $source = '{{.Address}}/releases/download/v{{.Version}}'
    if ($PSScriptRoot -and (Test-Path -LiteralPath (Join-Path $PSScriptRoot $archive))) { $source = $PSScriptRoot }
    if ($env:BACKTRAIL_DOWNLOADS) { $source = $env:BACKTRAIL_DOWNLOADS }
    $folder = $env:BACKTRAIL_INSTALL_DIR
    if (-not $folder) { $folder = Join-Path (Join-Path $env:LOCALAPPDATA 'Programs') 'backtrail' }

    # The work is done beside the target, so that the last step is a rename.
    $work = [IO.Directory]::CreateDirectory((Join-Path $folder ".new-$PID")).FullName
    try {
        foreach ($name in 'checksums.txt', $archive) {
            if ($source -match '^https?://') {
                $client = New-Object Net.WebClient
                try { $client.DownloadFile("$source/$name", (Join-Path $work $name)) }
                catch { throw "backtrail was not installed: $source/$name could not be fetched. $_" }
            } else {
                Copy-Item -LiteralPath (Join-Path $source $name) -Destination $work
            }
        }
        $sum = (Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $work $archive)).Hash
        if ((Get-Content -LiteralPath (Join-Path $work 'checksums.txt')) -notcontains "$sum  $archive") {
            throw "backtrail was not installed: $archive is damaged. Its checksum is not the one in checksums.txt."
        }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory((Join-Path $work $archive), (Join-Path $work 'files'))

        # A program that is running, such as the MCP server, cannot be replaced. It can be renamed.
        $target = Join-Path (Split-Path $work) 'backtrail.exe'
        $old = "$target.old-$PID"
        if ([IO.File]::Exists($target)) { [IO.File]::Move($target, $old) }
        try { [IO.File]::Move((Join-Path (Join-Path $work 'files') 'backtrail.exe'), $target) }
        catch {
            if ([IO.File]::Exists($old)) { [IO.File]::Move($old, $target) }
            throw
        }
        Get-ChildItem -LiteralPath $folder -Filter 'backtrail.exe.old-*' | Remove-Item -ErrorAction SilentlyContinue
    } finally {
        Remove-Item -LiteralPath $work -Recurse -Force
    }

    Write-Output "Installed backtrail {{.Version}} in $folder."
    if (($env:Path -split ';') -contains $folder) {
        Write-Output 'Next, run: backtrail init'
    } else {
        Write-Output "Add that folder to your Path, or run it by its full name: & '$($target.Replace("'", "''"))' init"
    }
}
