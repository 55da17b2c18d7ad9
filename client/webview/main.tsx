import { render } from 'preact';
import { App } from './app';
import { connectHost } from './host';
import './styles/theme.css';
import './styles/base.css';
import './styles/parts.css';
import './styles/summary.css';
import './styles/matrix.css';
import './styles/subject.css';
import './styles/changes.css';
import './styles/rehearsal.css';
import './styles/verdicts.css';
import './fix/patch.css';

render(<App host={connectHost()} />, document.getElementById('root') ?? document.body);
