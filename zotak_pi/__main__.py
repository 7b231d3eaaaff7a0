from zotak_pi.cli.main import main

main()
