package dev.tickmint.spring.jpa;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Leaves the application's beans among the settings of each persistence unit, also of one that the
 * application has built itself. Hibernate makes its generators without Spring, and they look there.
 */
public final class HibernateLink implements BeanPostProcessor {
  private final BeanFactory beans;

  /** For the auto-configuration. */
  public HibernateLink(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof AbstractEntityManagerFactoryBean factory) {
      factory.getJpaPropertyMap().put(Unit.SETTING, new Unit(beans));
    }
    return bean;
  }
}
