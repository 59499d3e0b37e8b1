function Get-FileFault([string]$Relative, [string]$Digest) {
    $path = Get-ManagedPath $Relative
    $found = Get-Digest $path
    if ($found -eq 'none') { "$path is missing" }
    elseif ($found -ne $Digest) { "$path differs" }
    elseif (Test-Exposed $path) { "ordinary users can write $path" }
}

# Each file in the plugin's folder that this version lacks. It passes over what Claude Code and Python add by
# themselves, and over staged files, which may be another run's.
function Get-Strays {
    $folder = Get-ManagedPath '{{pluginFolder}}'
    if (-not [IO.Directory]::Exists($folder)) { return }
    $known = @(
{{fileNames}}
    )
    foreach ($path in [IO.Directory]::GetFiles($folder, '*', 'AllDirectories')) {
        $name = $path.Substring($folder.Length + 1).Replace('\', '/')
        if ($name -match '^(\.claude-plugin/types/|tsconfig\.json$|node_modules/)|(^|/)(__pycache__/|\.carryover\.\d+\.tmp$)') { continue }
        if ($known -notcontains $name) { "{{pluginFolder}}/$name" }
    }
}

function Get-Differences {
    $folder = Get-ManagedPath '{{pluginFolder}}'
    if (-not (Test-Sound $folder)) { return "$folder holds a link, or something that ordinary users can write" }
{{differences}}
    Get-Strays | ForEach-Object { "$(Get-ManagedPath $_) does not belong" }
}

function Get-InstalledVersion {
    try { $found = [IO.File]::ReadAllText((Get-ManagedPath '{{pluginFolder}}/{{manifest}}')) | ConvertFrom-Json } catch { return 'none' }
    if ("$($found.version)" -match '^[0-9A-Za-z._+-]{1,64}$') { $found.version } else { 'unknown' }
}

# Whether a version comes after ours. ! opens a pre-release and # ends a release, so both sort before a further number.
function Test-Newer([string]$Version) {
    $theirs, $ours = $Version, '{{version}}' -replace '\+.*' -replace '^[\d.]*', '$&!' -replace '!$', '#' `
        -replace '(\.0*)*([!#])', '$2' -replace '\d+', ('0' * 40 + '$&') -replace '0*(\d{40})', '$1'
    [string]::CompareOrdinal($theirs, $ours) -gt 0
}

$allowsDowngrade = '1' -eq $(if ($env:CARRYOVER_ALLOW_DOWNGRADE) { $env:CARRYOVER_ALLOW_DOWNGRADE } else { '{{allowsDowngrade}}' })
