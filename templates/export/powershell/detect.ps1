    $beyondRemediation = @(Get-FolderFaults)
    $faults = $beyondRemediation + @(Get-Differences)
    $verdict, $facts, $reason = Get-Evidence (-not $faults)
    $installed = '{{version}}'
    if ($faults) {
        $installed = Get-InstalledVersion
        if ((Test-Newer $installed) -and -not $allowsDowngrade) { $beyondRemediation += 'a newer version is installed' }
        $verdict, $reason = 'not compliant', ($faults -join '; ')
        if ($beyondRemediation) { $reason = "remediation cannot fix this: $($beyondRemediation -join '; ')" }
    }
    Write-Report "${verdict}: {{title}} $installed (expected {{version}})$facts$(if ($reason) { "; $reason" })"
    # Intune runs the remediation when this exits 1.
    if ($faults -and -not $beyondRemediation) { exit 1 }
    exit 0
