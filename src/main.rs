fn main() -> std::process::ExitCode {
    bot2048::run()
}
