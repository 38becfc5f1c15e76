// The suite needs a newer Node than 20, so Electron's runs it. Without this, commander misreads its arguments there.
process.defaultApp = true;
