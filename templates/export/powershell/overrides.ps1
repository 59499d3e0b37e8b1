# Claude Code takes the highest source that has any key, and ignores the rest.
function Test-Hiding([string]$Policy) {
    $flat = $Policy -replace '\s'
    if ($flat.Contains('"managedSourcesBehavior":"merge"')) { return $false }
    # These keys are no policy by themselves.
    ($flat -creplace '"(managedSourcesBehavior|wslInheritsWindowsSettings)":|"env":\{\}').Contains('":')
}

function Get-HigherSources {
    $key = Get-ItemProperty -LiteralPath 'HKLM:\{{registryKey}}' -ErrorAction SilentlyContinue
    if ($key -and (Test-Hiding $key.{{registryValue}})) { 'the registry value HKLM\{{registryKey}}\{{registryValue}} hides the drop-in' }

    $homes = [IO.Path]::Combine($Root, 'Users')
    if ($Root -eq 'C:\' -and $env:PUBLIC) { $homes = [IO.Path]::GetDirectoryName($env:PUBLIC) }
    if (-not [IO.Directory]::Exists($homes)) { return }
    foreach ($folder in [IO.Directory]::GetDirectories($homes)) {
        $cache = New-Object IO.FileInfo ([IO.Path]::Combine($folder, '.claude', 'remote-settings.json'))
        if (-not $cache.Exists -or $cache.Length -gt 4MB) { continue }
        try { $policy = [IO.File]::ReadAllText($cache.FullName) } catch { continue }
        if (Test-Hiding $policy) { "server-managed policy (cached in $($cache.FullName)) hides the drop-in" }
    }
}

# A line for each managed file that has a key which turns the plugin off. Later files win, as in Claude Code.
function Get-BlockingKeys {
    $hooks = $plugin = $helper = $allowlist = $allowed = $null
    foreach ($file in Get-PolicyFiles) {
        switch -Regex -CaseSensitive ([IO.File]::ReadAllText($file) -replace '\s') {
            '"disableAllHooks":false' { $hooks = $null }
            '"disableAllHooks":true' { $hooks = $file }
            '"{{pluginId}}":true' { $plugin = $null }
            '"{{pluginId}}":false' { $plugin = $file }
            '"policyHelper":\{' { $helper = $file }
            '"(strictKnown|allowed)Marketplaces":[\[t]' {
                $allowlist = $file
                if ($_ -cmatch '{{pluginFolderPattern}}"|"pathPattern"') { $allowed = $true }
            }
        }
    }
    if ($hooks) { "disableAllHooks in $hooks turns the plugin off" }
    if ($plugin) { "enabledPlugins in $plugin turns the plugin off" }
    if ($helper) { "policyHelper in $helper may replace the drop-in" }
    if ($allowlist -and -not $allowed) { "the marketplace allowlist in $allowlist lacks $(Get-ManagedPath '{{pluginFolder}}')" }
}
