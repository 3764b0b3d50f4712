"""The commands: arguments in, one call, output out. Each imports only what it uses, and is listed in cli.py."""
