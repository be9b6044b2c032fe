"""`python -m fragreel`, for where pip's scripts folder is not on the PATH."""

from fragreel.services.cli.main import main

if __name__ == "__main__":
    main()
