"""Users' formats: tables, edge lists, benchmark instances and deck logs."""
