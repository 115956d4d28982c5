// swift-tools-version: 6.0
// `make swift` copies this package to dist/, and adds the generated code and the library.
import Foundation
import PackageDescription

let root = Context.packageDirectory
let hasFramework = FileManager.default.fileExists(atPath: "\(root)/TickmintFFI.xcframework")
let linking: [LinkerSetting] = [
  .linkedLibrary("tickmint_ffi"),
  .unsafeFlags(["-L", "\(root)/lib", "-Xlinker", "-rpath", "-Xlinker", "\(root)/lib"]),
]

let package = Package(
  name: "Tickmint",
  platforms: [.macOS(.v13), .iOS(.v16)],
  products: [.library(name: "Tickmint", targets: ["Tickmint"])],
  targets: [
    hasFramework
      ? .binaryTarget(name: "TickmintFFI", path: "TickmintFFI.xcframework")
      : .systemLibrary(name: "TickmintFFI"),
    .target(
      name: "TickmintCore", dependencies: ["TickmintFFI"],
      swiftSettings: [.swiftLanguageMode(.v5)], linkerSettings: hasFramework ? [] : linking),
    .target(name: "Tickmint", dependencies: ["TickmintCore"]),
  ]
)
