"""The missions' trees and branches."""
