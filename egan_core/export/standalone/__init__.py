"""The files of an exported model. EGAN copies their source, and imports only `spreadsheet`."""
