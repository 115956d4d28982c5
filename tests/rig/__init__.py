"""Real servers, and a network that fails, all on loopback."""
