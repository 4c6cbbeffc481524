from lmapps.cli.main import main

main()
