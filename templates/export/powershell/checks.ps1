function Get-FileFault([string]$Relative, [string]$Digest) {
    $path = Get-ManagedPath $Relative
    $found = Get-Digest $path
    if ($found -eq 'none') { "$path is missing" }
    elseif ($found -ne $Digest) { "$path differs" }
    elseif (Test-Exposed $path) { "ordinary users can write $path" }
}

function Get-FolderFault([string]$Relative) {
    $path = Get-ManagedPath $Relative
    if (-not (Test-Sound $path)) { "$path holds a link, or something that ordinary users can write" }
}

function Get-Differences {
{{differences}}
}
