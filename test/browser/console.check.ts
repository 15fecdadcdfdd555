// One file, so that the suites share a network and a browser.
import './sign-in.suite.js';
import './chat.suite.js';
import './pages.suite.js';
import './interruptions.suite.js';
