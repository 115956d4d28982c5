// swift-tools-version: 6.0
// `make test-swift` copies this to build/swift, with the example and the code of the docs.
import PackageDescription

let tickmint: [Target.Dependency] = [.product(name: "Tickmint", package: "tickmint-swift")]

let package = Package(
  name: "TickmintTests",
  platforms: [.macOS(.v13)],
  dependencies: [.package(path: "../../dist/tickmint-swift")],
  targets: [
    .executableTarget(name: "Replicas", dependencies: tickmint),
    .executableTarget(name: "Docs", dependencies: tickmint),
    .testTarget(name: "TickmintTests", dependencies: tickmint),
  ]
)
