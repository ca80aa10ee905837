from termweave.cli import main

main()
