"""The parts that dialogs share. Each module defines some parameters, and reads them."""
