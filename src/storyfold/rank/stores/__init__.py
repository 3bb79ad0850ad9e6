"""Where a board is kept: the contract, and its SQL and Redis stores."""
