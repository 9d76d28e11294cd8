"""Making the example level, and measuring how its settled state holds in other engines."""
