    Assert-SoundFolders
    Remove-ManagedFile '{{dropIn}}'
    foreach ($file in Get-PolicyFiles) {
        # Only a declaration has an object as its "source": in an item of an allowlist, that is a string.
        if ([IO.File]::ReadAllText($file) -match '"source"\s*:\s*\{[^}]*{{pluginFolderPattern}}["\\/]') {
            throw "its drop-in is gone, but $file names the plugin's files. Take those entries out."
        }
    }
    Clear-Folder '{{pluginFolder}}'
    Write-Report '{{title}} is removed. Running sessions keep it until they restart.'
    exit 0
