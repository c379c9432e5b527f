"""The benchmark harness: `rows` says what to measure, `runner` measures it, `report` prints it."""
