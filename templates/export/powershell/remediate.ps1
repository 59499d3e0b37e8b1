    Invoke-Changes
    $reasons = @({{checks}})
    if ($reasons) {
        Write-Report "Carryover {{version}} is installed, but not compliant: $($reasons -join '; ')"
        exit 1
    }
    Write-Report 'Carryover {{version}} is installed. Running sessions get it after a restart.'
    exit 0
