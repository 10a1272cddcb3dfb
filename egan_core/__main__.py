from egan_core.cli.commands import main

main()
