from quotewire.main import main

main()
