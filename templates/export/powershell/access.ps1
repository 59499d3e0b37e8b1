# Whether a path is a link, or ordinary users may change it. Claude Code would run their code as the organization's.
function Test-Exposed([string]$Path) {
    if (-not (Test-Path -LiteralPath $Path)) { return $false }
    if ([IO.File]::GetAttributes($Path) -band [IO.FileAttributes]::ReparsePoint) { return $true }
    if (-not (Get-Command Get-Acl -ErrorAction SilentlyContinue)) { return $false }
    $everyone = 'S-1-1-0', 'S-1-5-4', 'S-1-5-11', 'S-1-5-32-545'
    # Write, append, delete a child, delete, change permissions, take ownership, generic all, generic write.
    $writing = 0x500D0046
    foreach ($rule in (Get-Acl -LiteralPath $Path).GetAccessRules($true, $true, [Security.Principal.SecurityIdentifier])) {
        $isForEveryone = $rule.AccessControlType -eq 'Allow' -and $everyone -contains $rule.IdentityReference.Value
        if ($isForEveryone -and ([int]$rule.FileSystemRights -band $writing)) { return $true }
    }
    $false
}

function Test-Sound([string]$Path) {
    if (-not (Test-Path -LiteralPath $Path)) { return $true }
    if (Test-Exposed $Path) { return $false }
    if (-not [IO.Directory]::Exists($Path)) { return $true }
    foreach ($child in [IO.Directory]::GetFileSystemEntries($Path)) {
        # Another run's staged file may vanish meanwhile.
        if ($child -match '[\\/]\.carryover\.\d+\.tmp$' -and -not [IO.Directory]::Exists($child)) { continue }
        if (-not (Test-Sound $child)) { return $false }
    }
    $true
}

# The folders that we share with other policy. Their access lists are not ours to change.
function Get-FolderFaults {
    foreach ($relative in '.', {{sharedFolders}}) {
        $path = Get-ManagedPath $relative
        if (Test-Exposed $path) { "$path is a link, or ordinary users can write it" }
    }
}
