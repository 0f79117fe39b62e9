from walshlearn.cli.main import main

raise SystemExit(main())
