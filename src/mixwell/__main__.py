from mixwell.cli import main

main()
