# Completion for carryover. Save it as ~/.config/fish/completions/carryover.fish
function __carryover_at
    set -l place carryover
    for word in (commandline -opc)
        switch "$place:$word"
            {{steps}}
        end
    end
    test $place = $argv[1]
end
complete -c carryover -f
{{offers}}
