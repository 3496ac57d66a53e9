from brain.cli.main import main

raise SystemExit(main())
