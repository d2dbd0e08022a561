import logo from '../../public/favicon.svg';

export const Brand = () => (
  <span class="brand">
    <img src={logo} alt="" width="28" height="28" />
    Tidekeep <span>console</span>
  </span>
);
