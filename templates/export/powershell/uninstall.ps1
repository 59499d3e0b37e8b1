    Assert-SoundFolders
    Remove-ManagedFile '{{dropIn}}'
    foreach ($file in Get-PolicyFiles) {
        if ([IO.File]::ReadAllText($file) -match '{{pluginFolderPattern}}"') {
            throw "its drop-in is gone, but $file names the plugin's files. Take those entries out."
        }
    }
    Clear-Folder '{{pluginFolder}}'
    Write-Report '{{title}} is removed. Running sessions keep it until they restart.'
    exit 0
