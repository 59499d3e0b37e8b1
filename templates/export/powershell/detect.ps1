    $reasons = @({{checks}})
    if ($reasons) {
        Write-Report "not compliant: $($reasons -join '; ')"
        exit 1
    }
    Write-Report 'compliant: Carryover {{version}}'
    exit 0
