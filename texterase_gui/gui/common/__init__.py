"""The controller and the helpers shared by the editor's packages."""
