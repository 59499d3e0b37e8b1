    foreach ($file in Get-PolicyFiles) {
        if ($file -ne (Get-ManagedPath '{{dropIn}}') -and [IO.File]::ReadAllText($file) -match '{{pluginFolderPattern}}"') {
            Remove-ManagedFile '{{dropIn}}'
            throw "its drop-in is gone, but $file names the plugin's files. Take its Carryover entries out."
        }
    }
    Invoke-Changes
    Write-Report 'Carryover is removed. Running sessions keep it until they restart.'
    exit 0
