"""How reports write an address so that it cannot be followed. `--help` reaches this, so it imports nothing."""

DEFANGED_DOT = r"[\[({](?i:\.|dot)[\])}]"
DEFANGED_AT = r"[\[({](?i:@|at)[\])}]"
