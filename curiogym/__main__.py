from curiogym.cli import main

main()
