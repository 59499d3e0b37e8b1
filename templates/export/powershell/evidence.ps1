# When the policy last changed, in milliseconds. On Windows a copied file keeps its old time, and PowerShell shows none
# for a registry value. So the policy's digest is kept beside the plugin, and dates from when it was first seen.
function Get-PolicyTime {
    $key = Get-ItemProperty -LiteralPath 'HKLM:\{{registryKey}}' -ErrorAction SilentlyContinue
    $files = Get-PolicyFiles | ForEach-Object { "$([IO.Path]::GetFileName($_)) $(Get-Digest $_)" }
    $bytes = [Text.Encoding]::UTF8.GetBytes("$files $($key.{{registryValue}})")
    $digest = [Convert]::ToBase64String([Security.Cryptography.SHA256]::Create().ComputeHash($bytes))
    $seen = Get-ManagedPath '{{pluginFolder}}/{{policySeen}}'
    try {
        if (-not [IO.File]::Exists($seen) -or [IO.File]::ReadAllText($seen) -cne $digest) { [IO.File]::WriteAllText($seen, $digest) }
        ([DateTimeOffset][IO.File]::GetLastWriteTimeUtc($seen)).ToUnixTimeMilliseconds()
    } catch {
        [long]::MaxValue
    }
}

# The known fields of a user's status file. The user controls it, so no link is followed.
function Read-Status([string]$Path) {
    foreach ($name in '{{statusFolder}}/{{statusName}}'.Split('/')) {
        $Path = [IO.Path]::Combine($Path, $name)
        if ([IO.File]::GetAttributes($Path) -band [IO.FileAttributes]::ReparsePoint) { return }
    }
    $bytes = New-Object byte[] ({{maxStatusBytes}} + 1)
    $file = [IO.File]::Open($Path, 'Open', 'Read', 'ReadWrite')
    try { $count = $file.Read($bytes, 0, $bytes.Length) } finally { $file.Dispose() }
    if ($count -gt {{maxStatusBytes}}) { return }
    $status = @{}
    foreach ($line in [Text.Encoding]::ASCII.GetString($bytes, 0, $count) -split '\r?\n' -cmatch '^({{statusLine}})$') {
        $name, $value = $line.Split('=')
        if (-not $status[$name]) { $status[$name] = $value }
    }
    if ($status.format -and $status.lastStart) { $status }
}

function Get-Statuses([long]$Changed) {
    $homes = [IO.Path]::Combine($Root, 'Users')
    if ($Root -eq 'C:\' -and $env:PUBLIC) { $homes = [IO.Path]::GetDirectoryName($env:PUBLIC) }
    if (-not [IO.Directory]::Exists($homes)) { return }
    foreach ($folder in [IO.Directory]::GetDirectories($homes)) {
        try { $status = Read-Status $folder } catch { continue }
        if (-not $status -or [long]$status.lastStart -gt [DateTimeOffset]::UtcNow.AddMinutes(1).ToUnixTimeMilliseconds()) { continue }
        $server = New-Object IO.FileInfo ([IO.Path]::Combine($folder, '{{serverCache}}'))
        $found = 'stale'
        if ([long]$status.lastStart -ge $Changed -and $status.serverBytes -eq $(if ($server.Exists -and $server.Length -gt {{emptyCacheBytes}}) { $server.Length } else { 0 })) {
            $found = $status.version, $status.state, $status.install, $status.hook -join ':'
        }
        $status.rank, $status.verdict, $status.reason = switch -Wildcard -CaseSensitive ($found) {
            '{{version}}:on:managed:yes' { 3, 'compliant'; break }
            '{{version}}:paused:*' { 2, 'paused'; break }
            '*:off:*' { 1, 'unconfirmed', '{{whenOff}}'; break }
            '*:no-compaction:*' { 1, 'unconfirmed', '{{whenNoCompaction}}'; break }
            '*:user:*' { 1, 'unconfirmed', '{{whenUsers}}'; break }
            default { 0, 'unconfirmed', '{{whenStale}}' }
        }
        $status
    }
}

function Format-Time([long]$Time) {
    if ($Time -eq 0 -or $Time -gt [DateTimeOffset]::MaxValue.ToUnixTimeMilliseconds()) { return 'never' }
    [DateTimeOffset]::FromUnixTimeMilliseconds($Time).ToString('s').Substring(0, 16) + 'Z'
}

# The verdict of the user whose evidence is best, so that stale files fail nobody. Wrong files get no digest beside them.
function Get-Evidence([bool]$AreFilesRight) {
    $changed = if ($AreFilesRight) { Get-PolicyTime } else { [long]::MaxValue }
    $all = @(@{ rank = 0; verdict = 'unconfirmed'; reason = '{{whenStale}}' }) + @(Get-Statuses $changed)
    $best = $all | Sort-Object { $_.rank }, { [long]$_.lastStart } | Select-Object -Last 1
    $handoff = $all | ForEach-Object { [long]$_.lastHandoff } | Sort-Object | Select-Object -Last 1
    $client = if ($best.client) { $best.client } else { 'unknown' }
    $facts = ", Claude Code $client, last start $(Format-Time $best.lastStart), last handoff $(Format-Time $handoff)"
    $isPausedByDropIn = ${{isPaused}}
    if ($isPausedByDropIn -and $best.verdict -ne 'compliant') { return 'paused', $facts }
    $best.verdict, $facts, $best.reason
}
