"""Where finished videos go. Each destination is one file that implements `base.Publisher`."""
