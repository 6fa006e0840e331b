"""`ssac review`: all of it but the screen."""
