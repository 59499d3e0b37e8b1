    Assert-SoundFolders
    $installed = Get-InstalledVersion
    $downgrade = ''
    if (Test-Newer $installed) {
        if (-not $allowsDowngrade) {
            throw "{{title}} $installed is installed, so {{version}} would be a downgrade. To go back, export with --allow-downgrade."
        }
        $downgrade = "Downgraded from $installed. "
    }
    if (-not (Test-Sound (Get-ManagedPath '{{pluginFolder}}')) -or (Get-Strays)) { Clear-Folder '{{pluginFolder}}' }
{{steps}}
    $faults = @(Get-Differences)
    if ($faults) {
        Write-Report "{{title}} {{version}} is installed, but not compliant: $($faults -join '; ')"
        exit 1
    }
    $null = Get-Evidence $true
    Write-Report "${downgrade}{{title}} {{version}} is installed. Running sessions get it after a restart."
    exit 0
