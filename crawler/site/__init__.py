"""What only the whole site can tell: where links lead, which records are one page, and what is template."""
