# {{title}} {{version}}, for Windows PowerShell 5.1 and later. It needs neither Node nor a network.
# -Root names another tree to act on, such as a mounted image. Claude Code itself always reads drive C.
param([string]$Root = 'C:\')

$ErrorActionPreference = 'Stop'

$mode = $ExecutionContext.SessionState.LanguageMode
if ($mode -ne 'FullLanguage') {
    Write-Output "{{failure}}: PowerShell is in $mode mode, and this script needs FullLanguage. Sign it, or allow it in App Control or AppLocker."
    exit {{failureCode}}
}

# Intune takes anything on standard error for a crash, and cuts its report at 2,048 characters.
function Write-Report([string]$Text) {
    $line = $Text -replace '[\x00-\x1f]+', ' '
    if ($line.Length -gt 2000) { $line = $line.Substring(0, 1997) + '...' }
    Write-Output $line
}

# The full path of a file below the managed folder.
function Get-ManagedPath([string]$Relative) {
    [IO.Path]::GetFullPath([IO.Path]::Combine($Root, {{folder}}, $Relative))
}

# A name that is not plain ASCII travels as base64, which no code page or quote can garble.
function Read-Name([string]$Packed) {
    [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($Packed))
}

# A file's SHA-256, or 'none'.
function Get-Digest([string]$Path) {
    if (-not [IO.File]::Exists($Path)) { return 'none' }
    $hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($Path))
    [BitConverter]::ToString($hash).Replace('-', '').ToLowerInvariant()
}

# managed-settings.json and the drop-ins, in the order that Claude Code reads them.
function Get-PolicyFiles {
    $main = Get-ManagedPath '{{managedFile}}'
    if ([IO.File]::Exists($main)) { $main }
    $dropIns = Get-ManagedPath '{{dropInFolder}}'
    if (-not [IO.Directory]::Exists($dropIns)) { return }
    [string[]]$files = [IO.Directory]::GetFiles($dropIns)
    [Array]::Sort($files, [StringComparer]::Ordinal)
    $files | Where-Object { [IO.Path]::GetFileName($_) -cmatch '^[^.].*\.json$' }
}

{{sections}}

try {
    $Root = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Root)
{{main}}
} catch {
    Write-Report "{{failure}}: $($_.Exception.Message)"
    exit {{failureCode}}
}
