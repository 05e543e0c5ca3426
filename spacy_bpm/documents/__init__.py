"""Long texts, and documents with markup."""
