"""Java, with JUnit, TestNG, AssertJ, Hamcrest and Mockito."""
