"""Making a case smaller."""
