"""What each page should say. The pages only draw it."""
