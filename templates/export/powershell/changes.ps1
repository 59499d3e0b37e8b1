# Removes what a killed run left in a folder.
function Remove-Leftovers([string]$Folder) {
    foreach ($left in [IO.Directory]::GetFiles($Folder, '.carryover.*.tmp')) {
        if ($left -notmatch '\.(\d{1,9})\.tmp$') { continue }
        if (-not (Get-Process -Id $Matches[1] -ErrorAction SilentlyContinue)) { [IO.File]::Delete($left) }
    }
}

# Replaces a file in one step. Packed is its content, gzipped and in base64.
function Set-ManagedFile([string]$Relative, [string]$Digest, [string]$Packed) {
    $path = Get-ManagedPath $Relative
    $folder = [IO.Path]::GetDirectoryName($path)
    $null = [IO.Directory]::CreateDirectory($folder)
    Remove-Leftovers $folder
    # A replaced file keeps its access list, so one that users can write must go first.
    if (Test-Exposed $path) { [IO.File]::Delete($path) }
    if ((Get-Digest $path) -eq $Digest) { return }

    $staged = [IO.Path]::Combine($folder, ".carryover.$PID.tmp")
    try {
        $source = New-Object IO.MemoryStream (, [Convert]::FromBase64String($Packed))
        $content = New-Object IO.Compression.GZipStream ($source, [IO.Compression.CompressionMode]::Decompress)
        $file = [IO.File]::Create($staged)
        try {
            $content.CopyTo($file)
            $file.Flush($true)
        } finally {
            $file.Dispose()
        }
        if ((Get-Digest $staged) -ne $Digest) { throw "this script's copy of $Relative is damaged; upload it again" }
        if ([IO.File]::Exists($path)) { [IO.File]::Replace($staged, $path, [NullString]::Value) }
        else { [IO.File]::Move($staged, $path) }
    } catch {
        # Another run may have put the same file there in the same moment.
        if ((Get-Digest $path) -ne $Digest) { throw }
    } finally {
        if ([IO.File]::Exists($staged)) { [IO.File]::Delete($staged) }
    }
}

function Remove-ManagedFile([string]$Relative) {
    $path = Get-ManagedPath $Relative
    if ([IO.File]::Exists($path)) { Remove-Item -LiteralPath $path -Force }
}

# Remove-Item -Recurse follows links in Windows PowerShell; this does not.
function Clear-Folder([string]$Relative) {
    $path = Get-ManagedPath $Relative
    if ([IO.Directory]::Exists($path)) { [IO.Directory]::Delete($path, $true) }
}

function Assert-SoundFolders {
    $faults = @(Get-FolderFaults)
    if ($faults) { throw "$($faults[0]). Let only administrators and SYSTEM write it." }
}
