from seethink.cli import main

main()
